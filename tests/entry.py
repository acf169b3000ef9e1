"""The dashboard for AppTest, which cannot start the server object in app.py."""

from app import main

main()
