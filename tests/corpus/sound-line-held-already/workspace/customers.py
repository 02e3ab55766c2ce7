def find_customer(customers, code):
    code = code.strip().upper().replace(" ", "")
    return customers.get(code)
