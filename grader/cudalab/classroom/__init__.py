"""Grades a class: from the platform's download, through one record for each student and lab, to the gradebook."""
