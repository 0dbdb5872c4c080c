"""The rules of SQS that moto lets pass, and its handling of a queue's encryption and policy."""

import json
import re
import time

from moto.sqs.exceptions import SQSException
from moto.sqs.models import Queue, SQSBackend, sqs_backends
from moto.sqs.responses import SQSResponse

from constraints import tag_problem

Response = SQSResponse

SECONDS_BEFORE_NAME_IS_FREE = 60
RANGES = {
    "DelaySeconds": range(0, 901),
    "KmsDataKeyReusePeriodSeconds": range(60, 86_401),
    "MaximumMessageSize": range(1_024, 1_048_577),
    "MessageRetentionPeriod": range(60, 1_209_601),
    "ReceiveMessageWaitTimeSeconds": range(0, 21),
    "VisibilityTimeout": range(0, 43_201),
}
KNOWN_ATTRIBUTES = {*Queue.BASE_ATTRIBUTES, *Queue.FIFO_ATTRIBUTES, *Queue.KMS_ATTRIBUTES, "RedriveAllowPolicy"}


def checked(attributes: dict[str, str]) -> dict[str, str]:
    """Returns the attributes to store. Turning one kind of encryption on turns the other off."""
    for name, value in attributes.items():
        if name not in KNOWN_ATTRIBUTES:
            raise SQSException("InvalidAttributeName", f"Unknown Attribute {name}.")
        if not is_valid(name, value):
            raise SQSException("InvalidAttributeValue", f"Invalid value for the parameter {name}.")
    has_key, managed = attributes.get("KmsMasterKeyId"), attributes.get("SqsManagedSseEnabled") == "true"
    if has_key and managed:
        raise SQSException(
            "InvalidAttributeValue",
            "You can use one type of server-side encryption (SSE) at one time. "
            "You can either enable KMS SSE or SQS SSE.",
        )
    if has_key:
        return attributes | {"SqsManagedSseEnabled": "false"}
    if managed:
        return attributes | {"KmsMasterKeyId": ""}
    return attributes


def is_valid(name: str, value: str) -> bool:
    if name in RANGES:
        return value.isdecimal() and int(value) in RANGES[name]
    if name == "SqsManagedSseEnabled":
        return value in ("true", "false")
    if name == "Policy" and value:
        try:
            return bool(json.loads(value)["Statement"])
        except (ValueError, KeyError, TypeError):
            return False
    return True


def check_tags(tags: dict[str, str]) -> None:
    if problem := tag_problem(tags):
        raise SQSException("InvalidParameterValue", problem)


class Backend(SQSBackend):
    def __init__(self, region_name: str, account_id: str) -> None:
        super().__init__(region_name, account_id)
        self.name_free_at: dict[str, float] = {}

    def create_queue(self, name: str, tags: dict[str, str] | None = None, **attributes: str) -> Queue:
        if len(name) > 80 or not re.fullmatch(r"[A-Za-z0-9_-]+(\.fifo)?", name):
            raise SQSException(
                "InvalidParameterValue",
                "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length",
            )
        if time.monotonic() < self.name_free_at.get(name, 0):
            raise SQSException(
                "AWS.SimpleQueueService.QueueDeletedRecently",
                "You must wait 60 seconds after deleting a queue before you can create another with the same name.",
            )
        check_tags(tags or {})
        existing = self.queues.get(name)
        if existing and tags and tags != existing.tags:
            raise SQSException("QueueAlreadyExists", "A queue already exists with the same name and different tags")
        return super().create_queue(name, tags, **checked(attributes))

    def set_queue_attributes(self, queue_name: str, attributes: dict[str, str]) -> Queue:
        # moto drops the policy when a call does not name it.
        kept = {"Policy": self.get_queue(queue_name).policy}
        return super().set_queue_attributes(queue_name, kept | checked(attributes))

    def tag_queue(self, queue_name: str, tags: dict[str, str]) -> None:
        check_tags(self.get_queue(queue_name).tags | dict(tags))
        super().tag_queue(queue_name, tags)

    def delete_queue(self, queue_name: str) -> None:
        super().delete_queue(queue_name)
        self.name_free_at[queue_name] = time.monotonic() + SECONDS_BEFORE_NAME_IS_FREE


sqs_backends.backend = Backend
