"""What follows from the draws: `Fit`, kriging, prediction and paths."""
