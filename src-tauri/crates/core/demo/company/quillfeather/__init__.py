"""Parcel pricing for Quillfeather."""
