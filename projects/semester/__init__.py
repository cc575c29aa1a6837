"""What a course does across the other apps: rosters, teams, shared tasks, next semester."""
