"""`rashomon improve`: edits learnt from failed trials, and confirmed on tasks that they never saw."""
