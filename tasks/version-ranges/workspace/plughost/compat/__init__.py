from plughost.compat.bridge import satisfies

__all__ = ["satisfies"]
