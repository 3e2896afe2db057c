"""Rigid bodies in the substeps: their motion, contacts, hitches, air, and ground that moves."""
