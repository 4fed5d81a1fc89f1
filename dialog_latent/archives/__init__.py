"""What an archive holds, and opening one safely."""
