def after_voucher(price, voucher):
    return price - voucher
