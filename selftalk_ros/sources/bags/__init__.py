"""Reads ROS 1, sqlite3 and MCAP bags, and writes the talk to a new one, all without ROS."""
