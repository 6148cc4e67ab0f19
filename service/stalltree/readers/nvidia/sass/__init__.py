"""Turns a kernel's machine code (SASS) and its stall samples into facts and sites. Start reading at `describe`."""
