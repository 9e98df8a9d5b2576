"""The `images` tool: view, window and crop, and the jobs of the models that a user names."""

from expert_router.core.errors import InputError
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tools.images.classify import classify_tool
from expert_router.tools.images.describe import describe_tool
from expert_router.tools.images.locate import locate_tool
from expert_router.tools.images.segment import segment_tool
from expert_router.tools.images.viewing import VIEWING_TOOLS
from expert_router.tools.images.wording import OutputWording
from expert_router.tools.tool import Options, Tool

JOBS = {"classify": classify_tool, "describe": describe_tool, "locate": locate_tool, "segment": segment_tool}


def image_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    for job, source in options.items():
        if job not in JOBS and (job or source):
            raise InputError(
                f"The tool images has no setting {job or source!r}. Write images, or images.JOB=MODEL, "
                f"where JOB is one of: {', '.join(JOBS)}."
            )
        if job and not source.strip():
            raise InputError(f"images.{job} needs a model: write images.{job}=NAME or images.{job}=FOLDER.")
    wording = OutputWording(knowledge)
    return [*VIEWING_TOOLS, *(make(options[job], wording) for job, make in JOBS.items() if job in options)]
