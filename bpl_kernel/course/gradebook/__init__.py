"""The class, its attempts and its marks: one store and one way to a grade, behind `grade` and `serve`."""
