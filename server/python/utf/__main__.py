import sys

from utf._binary import become

become(sys.argv[1:])
