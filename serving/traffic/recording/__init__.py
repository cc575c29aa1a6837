"""The part that runs in the prediction server. It imports no model, and writes plain SQL."""
