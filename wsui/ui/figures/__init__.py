"""The parts of the Figures page, and the export menus that every page has."""
