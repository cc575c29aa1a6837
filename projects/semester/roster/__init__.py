"""From a class list as it was saved, through a preview, to enrolments and teams."""
