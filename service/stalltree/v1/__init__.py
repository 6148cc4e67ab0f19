"""The messages of the API, generated from protos/stalltree/v1."""

from stalltree.v1.diagnosis_pb2 import *  # noqa: F403
from stalltree.v1.facts_pb2 import *  # noqa: F403
from stalltree.v1.service_pb2 import *  # noqa: F403
