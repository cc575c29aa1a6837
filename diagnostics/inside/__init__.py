"""What a trained model has learnt. It is found by asking the stored predictor, never a refit."""
