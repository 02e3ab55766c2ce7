require 'calendar'

RSpec.describe 'leap?' do
  it 'follows the century rule' do
    expect([1900, 2000, 2100].map { |year| leap?(year) }).to eq([false, true, false])
    expect([2023, 2024].map { |year| leap?(year) }).to eq([false, true])
  end
end
