def find_supplier(suppliers, code):
    return suppliers.get(code)
