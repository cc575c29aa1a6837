"""What a project has done, to read and to take away: timeline, final report and zip."""
