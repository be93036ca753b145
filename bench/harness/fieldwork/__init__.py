"""Kernel launches that are recorded from packaged applications, and replayed on any driver.

Recordings hold other people's code, so they are kept in the user's cache and never committed.
"""
