"""`chambers site`: chambers as a static web site, made from a student's copy, which holds no answer."""
