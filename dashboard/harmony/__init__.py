"""The two halves of the harmonizer page: asking for a job, and looking at one."""
