"""Run tools as an account: choose the login, notice a lapsed session, and sign in once."""
