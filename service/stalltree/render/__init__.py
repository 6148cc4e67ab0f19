"""Turns an answer into a document or a picture. Renderers know nothing of rules or vendors."""
