"""What users call and hold: `detect`, and the result whose methods call down to the layers below."""
