"""Every table and view of the warehouse, in the data dictionary's order."""

from warehouse.schema import harmonies, inputs, measures, views

TABLES = (
    inputs.RECORDINGS,
    inputs.NOTATION,
    inputs.BEATS,
    inputs.PITCH,
    measures.SYLLABLES,
    measures.CONTOURS,
    measures.NLSS,
    measures.CLUSTERS,
    measures.VARIABILITY,
    measures.VARIABILITY_CHECKED,
    measures.CLUSTER_DEPENDENCE,
    measures.IDENTIFICATION,
    views.VARIABILITY_CORRELATIONS,
    views.CLUSTER_TRANSITIONS,
    views.PERFORMANCE_DISTANCES,
    harmonies.HARMONIES,
    harmonies.HARMONY_NOTES,
    inputs.PROBLEMS,
    inputs.PROVENANCE,
    inputs.BUILD,
)
