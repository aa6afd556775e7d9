"""Split the sign-in off from the task, and compile it into a flow of the site's own."""
