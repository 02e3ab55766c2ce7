def headers(token):
    return {"Authorization": token}
