"""Pictures of results. A chart takes a result, never a model."""
