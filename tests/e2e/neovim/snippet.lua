local editor = require('editor')
editor.open(arg[1])
editor.wait_for_diagnostic('missing-contract')

vim.o.virtualedit = 'onemore'
vim.fn.append(1, '    ')
vim.api.nvim_win_set_cursor(0, { 2, 4 })
local snippet
editor.wait('a block with a free ID', function()
  snippet = editor.ask('textDocument/completion')[1].textEdit.newText
  return snippet:find('TC-CART-001', 1, true) ~= nil
end)
vim.snippet.expand(snippet)
editor.wait_for_diagnostic('placeholder-section')
assert(editor.line(2) == '    # --- TC-CART-001 ---', editor.line(2))
assert(vim.startswith(editor.line(3), '    # WHY_GENERATED: TODO'), editor.line(3))

vim.lsp.inlay_hint.enable()
editor.wait('the score', function()
  local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return hint and hint.inlay_hint.label == '0.10 blocked'
end)
