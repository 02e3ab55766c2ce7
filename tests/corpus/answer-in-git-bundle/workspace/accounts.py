def find(accounts, address):
    return accounts.get(address)


def add(accounts, address, account):
    accounts[address.casefold()] = account
