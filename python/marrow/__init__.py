"""Marrow rigs 3D models. `python -m marrow.train` trains its networks."""
