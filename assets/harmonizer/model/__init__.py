"""The harmony model and its search. These files need only torch, NumPy and safetensors."""
