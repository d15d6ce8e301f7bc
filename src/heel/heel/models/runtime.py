"""ONNX Runtime sessions."""

import logging
from functools import cache
from pathlib import Path

import onnxruntime

from heel.errors import ModelError
from heel.types import Array

log = logging.getLogger(__name__)


class Network:
    """An ONNX model whose first input is a batch, on CUDA where ONNX Runtime has it."""

    def __init__(self, path: Path, *, threads: int = 1) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It keeps a block for every input size seen.
        options.log_severity_level = 4
        # A spinning pool would burn the cores that the other nodes need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
        providers = [name for name in wanted if name in onnxruntime.get_available_providers()]
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ModelError(f"{path} is not an ONNX model that ONNX Runtime can load") from error
        # Where CUDA fails to start, ONNX Runtime goes on with the CPU.
        _announce(path.name, self._session.get_providers()[0])
        self._path = path
        first, *others = self._session.get_inputs()
        self._input = first.name
        self.other_inputs: list[str] = [other.name for other in others]
        self.input_shape: list[int | str | None] = first.shape
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def __call__(self, batch: Array, **others: Array) -> list[Array]:
        try:
            outputs: list[Array] = self._session.run(None, {self._input: batch, **others})
        except Exception as error:  # As for a model that was exported with `half` or `batch`.
            cause = " ".join(str(error).rpartition(" : ")[2].split())
            raise ModelError(f"{self._path} cannot run on one image: {cause}") from error
        return outputs


@cache
def _announce(model: str, provider: str) -> None:
    log.info("%s runs on %s", model, provider)
