def canonical(host):
    return host.lower()
