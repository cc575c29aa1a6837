"""What a trained model has learnt, shown in pictures and words."""
