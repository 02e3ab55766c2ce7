require 'account'

RSpec.describe Account do
  it 'pays out' do
    account = Account.new(10)
    account.withdraw(3)
    expect(account.balance).to eq(7)
  end
end
