"""Reading back what a trial left."""
