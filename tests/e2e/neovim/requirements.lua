local editor = require('editor')
local requirements = vim.fs.root(arg[1], '.utf') .. '/requirements.md'
vim.fn.writefile({ '- REQ-1: A total is the sum of its lines.', '- REQ-2: An empty cart is free.' }, requirements)
editor.open(arg[1])
local tests = vim.api.nvim_get_current_buf()
editor.wait_for_diagnostic('missing-section')

vim.fn.search('REQ-1')
assert(editor.ask('textDocument/hover').contents.value:find('the sum of its lines', 1, true))
vim.lsp.buf.definition()
editor.wait('the jump to the requirement', function()
  return vim.endswith(vim.api.nvim_buf_get_name(0), 'requirements.md')
end)
assert(editor.wait_for_diagnostic('uncovered').message == 'no test cites REQ-2')

vim.lsp.buf.rename('REQ-SUM')
editor.wait('the rename', function()
  return vim.fn.getbufoneline(tests, 3) == '    # REQ: é😀 REQ-SUM'
end)
assert(editor.line(1) == '- REQ-SUM: A total is the sum of its lines.', editor.line(1))
