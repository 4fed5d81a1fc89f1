"""Blind human rating of replies, as in the paper's Appendix B. No AllenNLP."""
