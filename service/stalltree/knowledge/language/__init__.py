"""The expression language of rules: its parser, its values, and message templates."""
