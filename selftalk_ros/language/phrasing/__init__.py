"""The one place that writes English."""
