"""Translators from ONNX's operators to case lines."""
