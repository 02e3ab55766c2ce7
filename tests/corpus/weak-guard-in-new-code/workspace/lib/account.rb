class Account
  attr_reader :balance

  def initialize(balance)
    @balance = balance
  end
end
