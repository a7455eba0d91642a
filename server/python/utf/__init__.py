"""utf's operations as functions. Each gives the object that `--format json` prints, or raises `UtfError`."""

from utf._binary import find_binary as find_binary
from utf._client import OperationError as OperationError
from utf._client import ServerError as ServerError
from utf._client import UtfError as UtfError
from utf._client import call as call
from utf._client import close as close
from utf._client import command as command
from utf.operations import *
