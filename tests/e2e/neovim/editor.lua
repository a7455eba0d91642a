-- What the scripts share.
local M = {}

vim.lsp.enable('utf')

function M.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
end

function M.wait(what, condition)
  assert(vim.wait(30000, condition), 'timed out waiting for ' .. what .. ': ' .. vim.inspect(vim.diagnostic.get(0)))
end

function M.diagnostic(rule)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.source == 'utf' and diagnostic.code == rule
  end)
end

function M.wait_for_diagnostic(rule)
  M.wait(rule, function()
    return M.diagnostic(rule) ~= nil
  end)
  return M.diagnostic(rule)
end

-- The server's answer for the cursor's position.
function M.ask(method)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  -- Neovim sends its pending edits first only if the buffer is given by its number.
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ bufnr = buffer, name = 'utf' })[1]
  local answer = assert(client:request_sync(method, params, 30000, buffer))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

function M.line(number)
  return vim.fn.getline(number)
end

return M
