local editor = require('editor')
editor.open(arg[1])
editor.wait_for_diagnostic('missing-contract')

vim.fn.writefile({ 'check:', '  ignore: [missing-contract]' }, vim.fs.root(0, '.utf') .. '/.utf/utf-config.yaml')
editor.wait('the diagnostic to go', function()
  return #vim.diagnostic.get(0) == 0
end)
