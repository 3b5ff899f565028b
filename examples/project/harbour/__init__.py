"""A client for a harbour's tide and berth service."""
