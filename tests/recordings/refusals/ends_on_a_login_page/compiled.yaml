refused: login_required
