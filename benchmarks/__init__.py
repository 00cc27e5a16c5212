"""Times deephaven_go beside its peers. See README.md in this folder."""
