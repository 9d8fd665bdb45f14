"""Routes for the meta-watcher."""

from fastapi import APIRouter

router = APIRouter()
