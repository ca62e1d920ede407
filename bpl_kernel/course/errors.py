"""The one error that the command line and the notebook show as it is."""


class CourseError(Exception):
    """Something is wrong with a file or a request. The message says where, and what to do."""
